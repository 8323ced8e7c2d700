"""The home folder and its tables: declared schemas, Parquet files, atomic writes."""
