# Fills the folder $1 with what setup-python or setup-ruby needs. Given the job's tool cache as $2, and Python or Ruby
# as $3, it makes a cache in $1/tools that also holds the machine's own, and prints the versions in that.
own=$1 shared=$2 tool=$3
mkdir -p "$own/bin" "$own/tools"

# Up to v5, setup-python's `cache: pip` fails without this program. It comes last on the PATH.
cat > "$own/bin/lsb_release" <<'END'
#!/bin/sh
. /etc/os-release
printf '%s\n' "$ID" "$VERSION_ID"
END
chmod +x "$own/bin/lsb_release"
[ -n "$shared" ] || exit 0

for marker in "$shared"/*/*/*.complete; do
  entry=${marker#"$shared"/}
  entry=${entry%.complete}
  [ -e "$marker" ] && [ ! -e "$own/tools/$entry.complete" ] || continue
  mkdir -p "$own/tools/${entry%/*}"
  ln -s "$shared/$entry" "$own/tools/$entry" && : > "$own/tools/$entry.complete"
done

case $(uname -m) in
  x86_64) arch=x64 ;;
  aarch64) arch=arm64 ;;
  *) arch=$(uname -m) ;;
esac

# As a virtual environment, in which pip may install, and changes nothing outside the job.
offer_Python() {
  target=$("$1" -I -c '
import importlib.util, os, sys
assert sys.implementation.name == "cpython" and sys.version_info.releaselevel == "final" and "t" not in sys.abiflags
target = os.path.join(sys.argv[1], "%d.%d.%d" % sys.version_info[:3], sys.argv[2])
assert importlib.util.find_spec("ensurepip") and not os.path.exists(target + ".complete")
import venv
venv.create(target, symlinks=True)
print(target)' "$own/tools/Python" "$arch") || return
  # Installing pip replaces these.
  for name in pip pip3; do
    cat > "$target/bin/$name" <<'END'
#!/bin/sh
"${0%/*}/python" -m ensurepip --default-pip > /dev/null && exec "${0%/*}/python" -m pip "$@"
END
    chmod +x "$target/bin/$name"
  done
  : > "$target.complete"
}

# As links to its programs alone, because its folder may be /usr/bin, which must not move up the PATH.
offer_Ruby() {
  version=$("$1" -e 'RUBY_ENGINE == "ruby" && RUBY_PATCHLEVEL >= 0 or abort; puts RUBY_VERSION') || return
  target=$own/tools/Ruby/$version/$arch
  [ ! -e "$target.complete" ] && mkdir -p "$target/bin" || return
  for name in ruby gem bundle bundler rake irb erb rdoc; do
    # Debian has some only under a name with the version, such as bundle3.1.
    for program in "${1%/*}/$name${version%.*}" "${1%/*}/$name"; do
      [ -x "$program" ] && ln -s "$program" "$target/bin/$name" && break
    done
  done
  : > "$target.complete"
}

if [ "$tool" = Python ]; then language=python command=python3; else language=ruby command=ruby; fi
IFS=:
for folder in $PATH; do
  [ -e "$own/$tool.offered" ] && break
  case $folder in
    # A version manager's shim would run only the one version that it chooses.
    */shims) set -- "${folder%/shims}"/versions/*/bin/$command "${folder%/shims}"/installs/$language/*/bin/$command ;;
    *) set -- "$folder/$command" "$folder"/$language?.? "$folder"/$language?.?? ;;
  esac
  for candidate; do [ -x "$candidate" ] && "offer_$tool" "$candidate" > /dev/null 2>&1; done
done
: > "$own/$tool.offered"

for marker in "$own/tools/$tool"/*/"$arch.complete"; do
  [ -e "$marker" ] && basename "${marker%/*}"
done
exit 0
