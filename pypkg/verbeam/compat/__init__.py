"""Other decoders' interfaces over our search. docs/drop-ins.md lists the differences."""
