import re

from tests.commands import ROOT, TINY_DATA, metrics, train


def test_the_docs_example_of_a_users_own_network_trains(tmp_path, monkeypatch):
    page = (ROOT / "docs/models.md").read_text()
    (tmp_path / "model").mkdir()
    for language, name in (("python", "my_net.py"), ("yaml", "model/my_net.yaml")):
        (tmp_path / name).write_text(re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.syspath_prepend(tmp_path)
    assert metrics(train(tmp_path, "model=my_net", *TINY_DATA, "--config-dir", tmp_path))["model"] == "my_net"
