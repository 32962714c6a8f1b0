"""Do rationales help, and which should be kept? TREU, the audit, and selection."""
