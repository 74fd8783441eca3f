#!/bin/bash
# apt runs this before it installs the archives that are named on standard input. dpkg makes a hard link to each file that
# it replaces, which it may not while the file is still the machine's. So each is first replaced with a copy.
while read -r archive; do
  package=$(dpkg-deb --show --showformat='${Package}:${Architecture}' "$archive")
  dpkg-query --listfiles "${package%:all}" 2> /dev/null | while read -r file; do
    [[ $file == /* && ( -L $file || -f $file ) ]] || continue
    [[ -O $file && ! -L $file ]] || { cp -P --preserve=mode,timestamps "$file" "$file.own" && mv -fT "$file.own" "$file"; }
  done
done
exit 0
