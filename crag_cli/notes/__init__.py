"""Markdown as text: decoding, header, blocks, links and chunks. Nothing here touches the disk."""
