from .stored import write_answers as write_answers
from .stored import write_metrics as write_metrics
from .stored import write_questions as write_questions
from .stored import write_retrieval as write_retrieval
from .stored import write_statutes as write_statutes
