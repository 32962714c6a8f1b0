"""RDF in any syntax, with what is particular to ontologies and to Wikidata."""
