"""Only an address: cluster jobs that the first release queued begin by importing it."""
