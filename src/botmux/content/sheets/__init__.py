"""Shows and changes the cells of the graph's wide sheets, such as a price list."""
