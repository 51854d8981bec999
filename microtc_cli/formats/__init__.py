"""Files in and out: PAN folders, tables, text folders, runs, configs and the model file."""
