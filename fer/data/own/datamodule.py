"""`data=folder`: finds out the layout at `data.path`, and reads it."""

from pathlib import Path

from fer.data import rafdb
from fer.data.affectnet import list_affectnet
from fer.data.own.folder_levels import PERSON
from fer.data.own.folders import list_class_folders
from fer.data.own.listing import Entry, is_expression
from fer.data.own.lists import list_table, list_tables_inside
from fer.data.own.parquet import list_parquet
from fer.data.own.pictures import PictureFiles
from fer.data.own.yolo import DESCRIPTIONS, list_yolo
from fer.data.table_rows import Encoding
from fer.errors import FerError
from fer.imaging.folders import PICTURE_SUFFIXES, find_files

# Each takes a folder and the files under it, and lists nothing unless they lie in its layout.
LAYOUTS = (list_parquet, rafdb.list_raf_db, list_affectnet, list_yolo)


class OwnPictures(PictureFiles):
    how_to_get = "Check the path"

    class Options(PictureFiles.Options):
        encoding: Encoding = None

    options: Options

    @property
    def path(self) -> Path:
        if not self.options.path:
            raise FerError("data=folder needs data.path=, the folder or the table of your pictures.")
        return super().path

    def list_pictures(self) -> list[Entry]:
        path = self.path
        if path.name == rafdb.LIST:
            return rafdb.list_raf_db(root := rafdb.root_of(path), find_files(root, None))
        if path.name in DESCRIPTIONS:
            path = path.parent
        if path.is_file():
            entries = list_parquet(path.parent, [path]) or list_table(path, self.options.encoding)
            return rafdb.as_published(entries)
        files = find_files(path, None)
        for layout in LAYOUTS:
            if entries := layout(path, files):
                return entries
        entries = list_class_folders(
            path, [file for file in files if file.suffix.lower() in PICTURE_SUFFIXES]
        )
        if sum(map(is_expression, {entry.label for entry in entries})) > 1:
            return entries
        if listed := list_tables_inside(path, files, entries, self.options.encoding):
            return listed
        if entries and all(map(PERSON.fullmatch, {entry.label for entry in entries})):
            raise FerError(
                f"The folders in {path} are people, such as {entries[0].label}, and not classes. "
                "Sort the pictures into a folder for each class, or give a table of paths and labels."
            )
        return entries
