"""Download a source package from pip's index, and run none of it: sdist.py PROJECT FILE."""

import os
import re
import sys
from urllib.parse import urljoin
from urllib.request import urlopen, urlretrieve

from pip._internal.models.index import PyPI


def main(project: str, file: str) -> None:
    """Save FILE of PROJECT in the current folder."""
    index = os.environ.get("PIP_INDEX_URL", PyPI.simple_url)
    page_url = f"{index.rstrip('/')}/{project}/"
    with urlopen(page_url, timeout=180) as page:
        link = re.search(rf'href="([^"#]*{re.escape(file)})[#"]', page.read().decode())
    if link is None:
        sys.exit(f"the index lists no {file}")
    urlretrieve(urljoin(page_url, link[1]), file)


if __name__ == "__main__":
    main(*sys.argv[1:])
