"""The CPU renderer: vertices, then triangles, then bins of triangles, then tiles on all cores.

A tile is drawn in quads of 2x2 pixels with 4 samples each, so one vector holds a quad's 16 depths, and one its
4 RGBA colours. Tiles do not depend on each other, so any number of threads gives the same bytes.
"""
