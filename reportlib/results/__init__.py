"""What an audit found, as frozen data. `as_json` writes these classes as `report.json`."""
