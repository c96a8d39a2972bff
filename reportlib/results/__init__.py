"""What an audit found, as frozen data. `report.json` is these classes, field for field."""
