"""Any frame, file or table as Arrow."""
