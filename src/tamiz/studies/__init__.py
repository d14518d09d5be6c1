"""The four studies: each plans cells, then analyses their stored predictions."""
