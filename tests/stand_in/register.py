"""The portal's search, the yearly dumps and the texts, made from a list of decisions."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections import defaultdict

from .formats import as_html, as_rtf
from .server import FAULTS, Reply

COLUMNS = (
    *("doc_id", "court_code", "judgment_code", "justice_kind", "category_code", "cause_num", "adjudication_date"),
    *("receipt_date", "judge", "doc_url", "status", "date_publ"),
)
DICTIONARIES = ("courts", "justice_kinds", "judgment_forms", "cause_categories", "instances", "regions")
FORMS = (as_rtf, as_rtf, lambda text: as_rtf(text, unicode_escapes=True), as_html)


class Register:
    """Decisions are dicts with doc_id, adjudication_date and text; any other column of the dump may be given."""

    def __init__(self, decisions=()):
        self.url = "http://127.0.0.1"
        self.decisions = {}
        self._texts = {}
        self._dumps = {}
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
        return f"/files/43/{hashlib.sha1(repr((decision['doc_id'], decision['date_publ'])).encode()).hexdigest()}.rtf"

    def answer(self, path, headers):
        if path in self._texts:
            return Reply(self._form(path)(self._texts[path]["text"]))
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
        return [package("2020-01-01", "old", name), package(modified, "new", name), *others]

    def _dump(self, year):
        if year not in self._dumps:
            lines = ["\t".join(COLUMNS), *map(self._line, self._by_year[year])]
            members = {"documents.csv": "\n".join(lines) + "\n"}
            members |= {f"{name}.csv": 'code\tname\n1\t"Назва"\n' for name in DICTIONARIES}
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w") as archive:
                for name, content in members.items():
                    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
            self._dumps[year] = packed.getvalue()
        return self._dumps[year]

    def _line(self, decision):
        link = self.url + self.path(decision) if decision.get("status", 1) else ""
        row = {"court_code": "0814", "judgment_code": 0, "status": 1, "doc_url": link, **decision}
        row["judge"] = '"ОСОБА_1\t""суддя""\nОСОБА_2"'
        for name in ("adjudication_date", "receipt_date", "date_publ"):
            row[name] = f'"{str(row[name])[:10]} 00:00:00+02"' if row.get(name) else ""
        return "\t".join(str(row.get(name, "")) for name in COLUMNS)
