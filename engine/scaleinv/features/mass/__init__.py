"""Binary images and densities."""
