"""From the disk to the catalog: scan, apply the changes, embed, and write the listings."""
