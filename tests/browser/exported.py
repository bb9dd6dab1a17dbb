"""A page that `to_html` or `laal-widgets site` wrote."""

import base64
import gzip
import json
import re


def payload_of(path):
    packed = re.search(r"gzip;base64,([^\"]+)", path.read_text(encoding="utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))
