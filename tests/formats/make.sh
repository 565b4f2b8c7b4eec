#!/bin/sh
# Makes the fixture of a new format, with the crag that first writes it: sh make.sh format-N.tar.gz
set -eu
archive=$(realpath "$1")
cd "$(mktemp -d)"
printf -- '---\ntags: [studio]\n---\n# Kiln\n\nThe kiln is owned by Ila Varga. See [[ila]].\n' >kiln.md
printf '# Ila Varga\n\nIla Varga lives in Oslo.\n' >ila.md
printf '# Old glaze\n\nCeladon cracks.\n' >glaze.md
printf -- '---\ntrust_level: 3\n---\n# Pay\n\nThe wages are secret.\n' >pay.md
crag init
crag index
crag sleep --stage rem
crag merge ila "Ila Varga lives in Bergen."
crag mv kiln studio/kiln.md
crag rm glaze
crag trust grant scribe 2
crag merge ila "Ila Varga owns a van." --as newcomer || [ $? = 3 ]
crag sleep --stage rem
crag index
tar --owner=0 --group=0 --numeric-owner --exclude='*.lock' -czf "$archive" .
