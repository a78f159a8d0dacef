"""What an exhibit runs on: a copy of the project's files, and its installed dependencies."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from debate.subject.source import real_path

MOST_MOUNTS = 100
_BUILT = ("dist", "build", "lib")


@dataclass(frozen=True)
class Workspace:
    # By their paths from `top`.
    files: Mapping[str, str]
    # The host's folder that the copy stands for. Without one, nothing is installed.
    top: Path | None = None
    # The project's root, from `top`.
    project: str = "."

    def inside(self, *names: str) -> str:
        """A path from the project's root, as a path from the top."""
        return posixpath.normpath(posixpath.join(self.project, *names))

    @cached_property
    def own(self) -> set[str]:
        """The project's files, from its root."""
        prefix = "" if self.project == "." else f"{self.project}/"
        return {name.removeprefix(prefix) for name in self.files if name.startswith(prefix)}

    def listing(self, folder: str) -> list[str]:
        """What a folder of the real project holds, copied or not."""
        found = self._folder(self.inside(folder))
        return [posixpath.join(folder, path.name) for path in found.glob("*")] if found else []

    def may_hold(self, name: str) -> bool:
        """Whether a new file can go there: not among the dependencies, under a file or behind a link."""
        folders = [self.inside(str(folder)) for folder in PurePosixPath(name).parents]
        if "node_modules" in name or any(each in self.files or each in self.node_folders for each in folders):
            return False
        return self.top is None or real_path(self.top / folders[0]) == self.top / folders[0]

    @cached_property
    def node_folders(self) -> dict[str, Path]:
        """Each stays in its place, so that links to workspace packages lead into the copy."""
        above = [
            str(folder) for folder in (PurePosixPath(self.project), *PurePosixPath(self.project).parents)
        ]
        packages = [posixpath.dirname(name) or "." for name in self.files if name.endswith("package.json")]
        names = [posixpath.normpath(f"{folder}/node_modules") for folder in (*above, *packages)]
        names += self._built([folder for folder in packages if folder not in above])
        found = {name: folder for name in names if (folder := self._folder(name))}
        return dict(list(found.items())[:MOST_MOUNTS])

    def node_program(self, name: str, folder: str) -> str | None:
        """As `npx` would find it from a folder of the project."""
        start = PurePosixPath(self.inside(folder))
        for place in (str(each / "node_modules") for each in (start, *start.parents)):
            if place in self.node_folders and (self.node_folders[place] / ".bin" / name).is_symlink():
                return f"{place}/.bin/{name}"
        return None

    def site_packages(self, folder: str) -> tuple[str, Path] | None:
        """The nearest virtual environment, from a folder of the project, and where its packages are."""
        start = PurePosixPath(self.inside(folder))
        for name in (str(each / venv) for each in (start, *start.parents) for venv in (".venv", "venv")):
            libraries = self._folder(f"{name}/lib")
            for version in sorted(libraries.glob("python3.*")) if libraries else ():
                if packages := self._folder(f"{name}/lib/{version.name}/site-packages"):
                    return posixpath.relpath(f"/{name}", f"/{start}"), packages
        return None

    def _built(self, packages: list[str]) -> Iterator[str]:
        """A workspace package is often imported from its build, which git ignores and the copy lacks."""
        for package in packages:
            for name in _BUILT:
                is_named = re.search(rf'"(\./)?{name}/', self.files.get(f"{package}/package.json", ""))
                if is_named and not any(path.startswith(f"{package}/{name}/") for path in self.files):
                    yield f"{package}/{name}"

    def _folder(self, name: str) -> Path | None:
        """Never through a link, by which a project could have any folder of the host mounted."""
        if self.top is None:
            return None
        folder = self.top / name
        return folder if real_path(folder) == folder and folder.is_dir() else None


def top_of(root: Path) -> Path:
    """The highest folder with dependencies that the project shares, within its checkout and below home."""
    top, home = root, Path.home().resolve()
    for below, folder in zip((root, *root.parents), root.parents, strict=False):
        if (below / ".git").exists() or home.is_relative_to(folder):
            break
        has_node = (folder / "package.json").is_file() and (folder / "node_modules").is_dir()
        if has_node or ((folder / "pyproject.toml").is_file() and (folder / ".venv").is_dir()):
            top = folder
    return top


def declares_workspace(folder: Path) -> bool:
    """Whether the packages under it belong together, and so may import each other."""
    for name, mark in (("package.json", '"workspaces"'), ("pyproject.toml", "[tool.uv.workspace]")):
        with suppress(OSError):
            if (folder / name).is_file() and mark in (folder / name).read_text("utf-8", "replace"):
                return True
    return (folder / "pnpm-workspace.yaml").is_file()
