"""Results -> figures. The only user of matplotlib; nothing here estimates anything."""
