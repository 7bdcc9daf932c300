"""RAF-DB (Li, Deng and Du, 2017)."""

from fer.data.own.datamodule import OwnPictures


class RafDb(OwnPictures):
    usual_path = "rafdb"
    how_to_get = "Ask RAF-DB's authors (Li, Deng and Du, 2017) for it and put it there"
