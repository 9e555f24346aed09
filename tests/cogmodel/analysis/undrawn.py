"""What stands for a figure's image in tests that need none, since drawing is slow."""

import io

from PIL import Image

Image.new("1", (1, 1)).save(_content := io.BytesIO(), "png")
PIXEL = _content.getvalue()
