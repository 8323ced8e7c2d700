"""The portal's search, the yearly dumps and the texts, made from a list of decisions."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections import defaultdict

from ua_statute_platform.fetching.portal import known_ids

from .formats import as_html, as_rtf
from .server import FAULTS, Reply

COLUMNS = (
    *("doc_id", "court_code", "judgment_code", "justice_kind", "category_code", "cause_num", "adjudication_date"),
    *("receipt_date", "judge", "doc_url", "status", "date_publ"),
)
DICTIONARIES = {
    "courts": "court_code\tname\tinstance_code\tregion_code\n"
    + "".join(f'{code:04}\t"Суд {code}"\t{2 + bool(code % 4)}\t0{1 + code % 2}\n' for code in (*range(1, 31), 814)),
    "justice_kinds": "justice_kind\tname\n1\tЦивільне\n",
    "judgment_forms": "judgment_code\tname\n3\tРішення\n4\tСудовий наказ\n5\tУхвала\n",
    "cause_categories": 'category_code\tname\n1\t"Перша категорія"\n',
    "instances": "instance_code\tname\n1\tКасаційна\n2\tАпеляційна\n3\tПерша\n",
    "regions": 'region_code\tname\n01\t"Перша область"\n02\t"Друга область"\n',
}
FORMS = (as_rtf, as_rtf, lambda text: as_rtf(text, unicode_escapes=True), as_html)


class Register:
    """Decisions are dicts with doc_id, adjudication_date and text; any other column of the dump may be given.

    One with `dead` has an address of the flat form that answers 404, and one with `forbidden` answers 403.
    """

    def __init__(self, decisions=()):
        self.url = "http://127.0.0.1"
        self.decisions = {}
        self._texts = {}
        self._dumps = {}
        self.dictionaries = defaultdict(lambda: dict(DICTIONARIES))
        """By the year of the dump."""
        self.publish(decisions)

    def publish(self, decisions):
        """Add decisions, or change the given fields of those already there."""
        for decision in decisions:
            known = self.decisions.setdefault(str(decision["doc_id"]), {})
            self._texts.pop(self.path(known) if known else None, None)
            known.update({name: value for name, value in decision.items() if value is not None})
            known.setdefault("receipt_date", known.get("adjudication_date"))
            known.setdefault("date_publ", known["receipt_date"])
            if known.get("status", 1):
                self._texts[self.path(known)] = known
        self._dumps.clear()
        self._by_year = defaultdict(list)
        for decision in self.decisions.values():
            self._by_year[str(decision["receipt_date"])[:4]].append(decision)

    @staticmethod
    def path(decision):
        name = hashlib.sha1(repr((decision["doc_id"], decision["date_publ"])).encode()).hexdigest()
        return f"/files/{name}.rtf" if decision.get("dead") else f"/files/43/{name}.rtf"

    def answer(self, path, headers):
        if path in self._texts:
            decision = self._texts[path]
            status = 404 if decision.get("dead") else 403 if decision.get("forbidden") else None
            return Reply(status=status) if status else Reply(self._form(path)(decision["text"]))
        if path.startswith("/api/3/action/package_show"):
            years = (year for year in self._by_year if path.endswith(f"={self._dataset_id(year)}"))
            return next((Reply(json.dumps({"result": self._packages(year)[1]}).encode()) for year in years), None)
        if path.startswith("/api/3/action/package_search"):
            return Reply(json.dumps({"result": {"results": self._packages(re.search(r"за.(\d+)", path)[1])}}).encode())
        if wanted := re.fullmatch(r"/dataset/new/edrsr_data_(\d+)\.zip", path):
            dump = self._dump(wanted[1])
            tag = f'"{zlib.crc32(dump)}"'
            if "Range" in headers and headers.get("If-Range") == tag:
                start = int(re.search(r"\d+", headers["Range"])[0])
                span = f"bytes {start}-{len(dump) - 1}/{len(dump)}"
                return Reply(dump[start:], 206, {"ETag": tag, "Content-Range": span})
            return Reply(dump, headers={"ETag": tag})
        return None

    def misbehaving(self, share=1.0):
        """A plan under which that share of the addresses fail once or twice, in every way by turns."""
        faults = list(FAULTS)

        def plan(path, nth):
            draw = zlib.crc32(path.encode())
            if nth > draw % 2 or draw % 1000 >= share * 1000:
                return None
            return faults[(draw // 1000 + nth) % len(faults)]

        return plan

    @staticmethod
    def _form(path):
        return FORMS[int(path[-6:-4], 16) % len(FORMS)]

    @staticmethod
    def _dataset_id(year):
        return known_ids().get(int(year), f"new-{year}") if year.isdigit() else None

    def _packages(self, year):
        """The right data set among an older one, a newer one without the dump, and another year's."""

        def package(modified, folder, name):
            resource = {"name": name, "url": f"{self.url}/dataset/{folder}/{name}"}
            return {"metadata_modified": modified, "resources": [{"name": "readme.pdf", "url": None}, resource]}

        others = [package("2031-01-01", "new", "statistics.zip"), package("2031-01-01", "new", "edrsr_data_1999.zip")]
        if year not in self._by_year:
            return others
        name = f"edrsr_data_{year}.zip"
        modified = f"2030-01-01T00:00:00.{zlib.crc32(self._dump(year))}"
        right = package(modified, "new", name) | {"id": self._dataset_id(year)}
        right["resources"][1]["size"] = len(self._dump(year))
        return [package("2020-01-01", "old", name), right, *others]

    def _dump(self, year):
        if year not in self._dumps:
            columns = COLUMNS + ("synthetic",) * any(row.get("synthetic") for row in self.decisions.values())
            lines = ["\t".join(columns), *(self._line(row, columns) for row in self._by_year[year])]
            members = {"documents.csv": "\n".join(lines) + "\n"}
            members |= {f"{name}.csv": content for name, content in self.dictionaries[int(year)].items()}
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w") as archive:
                for name, content in members.items():
                    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
            self._dumps[year] = packed.getvalue()
        return self._dumps[year]

    def _line(self, decision, columns):
        link = self.url + self.path(decision) if decision.get("status", 1) else ""
        row = {"court_code": "0814", "judgment_code": 0, "status": 1, "doc_url": link, **decision}
        row["judge"] = '"ОСОБА_1\t""суддя""\nОСОБА_2"'
        for name in ("adjudication_date", "receipt_date", "date_publ"):
            row[name] = f'"{str(row[name])[:10]} 00:00:00+02"' if row.get(name) else ""
        return "\t".join(str(row.get(name, "")) for name in columns)
