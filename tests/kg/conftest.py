import pytest
from support import ROOT, LoneBot, write_files

from botmux.content.files.folder import BotFolder
from botmux.services.kg.builder import read


class GraphBot(LoneBot):
    def values(self, text, **fields):
        """The answer's values, or None if there is no answer."""
        reply = self.propose(text, **fields)
        return list(reply.candidates[0].values) if reply.text else None

    def talk(self, *texts):
        """The replies to these messages, with the state carried as the router carries it."""
        replies, carried = [], {}
        for text in texts:
            replies.append(reply := self.propose(text, **carried))
            if reply.state:
                carried = {"state": reply.state, "subject": reply.subject, "spoke_last": True}
        return replies


@pytest.fixture(scope="session")
def graph_of(tmp_path_factory):
    def build(files):
        work = tmp_path_factory.mktemp("graph")
        return GraphBot("kg", write_files(work / "bot", files), work)

    return build


@pytest.fixture(scope="session")
def products(tmp_path_factory):
    return GraphBot("kg", ROOT / "examples" / "shop", tmp_path_factory.mktemp("products"))


@pytest.fixture(scope="session")
def insurance(tmp_path_factory):
    return GraphBot("kg", ROOT / "examples" / "shebao", tmp_path_factory.mktemp("insurance"))


@pytest.fixture(scope="session")
def lamps(graph_of):
    sheet = """名称,价格,保修期,功率,颜色,进货价
青禾台灯,129元,2年,9W,白色,61元
青禾落地灯,399元,3年,24W,黑色,188元
望山台灯,89元,6个月,6W,黑色,40元
望山落地灯,1299元,1年,0.03kW,,610元
云川灯泡,19元,,5W,白色,7元
"""
    settings = "kg:\n  sheets:\n    - {file: 产品.csv, subject: 名称, columns: [价格, 保修期, 功率, 颜色]}\n"
    return graph_of({"产品.csv": sheet.encode("gb18030"), "bot.yaml": settings})


@pytest.fixture(scope="session")
def library(graph_of):
    rows = """Up,author,Ada Quill
Up,genre,memoir
The Glass Orchard,author,Ada Quill
The Glass Orchard,genre,mystery
The Glass Orchard,pages,312
Alien,author,Bo Marsh
Aliens,genre,satire
C,author,Cy Tern
C++,author,Di Wren
Mercury (planet),discovered by,nobody
Mercury (novel),author,Bo Marsh
Mercury (poem),author,Cy Tern
Mercury,author,Di Wren
Printer X200,price,$200
Ada Quill,birthplace,Ghent
Ada Quill,father,Eli Quill
Eli Quill,father,Fox Quill
Eli Quill,birthplace,Bruges
Ghent,country,Belgium
"Robert'); DROP ALL #{x}",author,"<a> ?o {subject} }"
"""
    trees = ("Ash", "Elm", "Fir", "Oak", "Yew", "Bay", "Box", "Fig", "Gum", "Ivy", "Lime")
    many = "".join(f"Tale of {tree},author,Gil Penn\n" for tree in trees)
    return graph_of({"kg.csv": "subject,relation,object\n" + rows + many})


@pytest.fixture(scope="session")
def stored_facts(products):
    facts = read(BotFolder(ROOT / "examples" / "shop", print), products.settings).facts
    return {(facts.names[s], facts.relations[r], facts.names[o]) for s, r, o in facts.triples.tolist()}
