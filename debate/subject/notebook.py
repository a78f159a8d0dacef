"""A Jupyter notebook as the script that its cells make."""

from pydantic import BaseModel


class Cell(BaseModel, defer_build=True):
    cell_type: str
    source: str | list[str] = ""

    def script(self) -> str:
        text = "".join(self.source).rstrip()
        if self.cell_type == "code":
            return f"# %%\n{text}"
        return "\n".join(f"# {line}".rstrip() for line in ("%% [markdown]", *text.splitlines()))


class Notebook(BaseModel, defer_build=True):
    cells: list[Cell]

    def script(self) -> str:
        """Cells are not numbered, so that inserting one changes no other line."""
        return "\n".join(f"{cell.script()}\n" for cell in self.cells if "".join(cell.source).strip())
