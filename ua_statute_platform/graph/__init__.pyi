from .yearly import cited_graph as cited_graph
from .yearly import write_cocitations as write_cocitations
from .yearly import write_snapshots as write_snapshots
