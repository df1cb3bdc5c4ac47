"""Pages as a notebook displays them."""

import html
from dataclasses import dataclass, field


def in_a_frame(page: str) -> str:
    """A frame keeps the page's styles and the notebook's apart. The reader can drag its corner to resize it."""
    page = page.replace('<a href="#', '<a href="about:srcdoc#')  # a bare #anchor would lead to the notebook
    style = "width:100%;height:48rem;border:0;resize:vertical"
    return f'<iframe sandbox title="regreport" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


@dataclass(frozen=True)
class FramedPage:
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return in_a_frame(self.html)
