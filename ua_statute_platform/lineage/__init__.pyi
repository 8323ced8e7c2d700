from .building import write_lineage as write_lineage
