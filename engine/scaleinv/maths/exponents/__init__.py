"""One image's scaling, measured on no grid and with the instrument allowed for."""
