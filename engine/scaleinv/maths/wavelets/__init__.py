"""Block and filter wavelets: learning them, transforms, and rebuilding."""
