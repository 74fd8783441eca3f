/** What GitHub's images have and workflows run without installing, but a plain system may lack. A runner says which it has. */
export const IMAGE_PROGRAMS: string[] = [
  "node npm npx yarn python python3 pip pip3 pipx conda ruby gem perl php composer go java javac mvn gradle ant kotlinc",
  "cargo rustc rustup dotnet swift ghc cabal stack julia pwsh",
  "gcc g++ cc clang clang++ clang-format clang-tidy gfortran make cmake ninja autoconf automake autoreconf pkg-config",
  "bazel bazelisk vcpkg shellcheck yamllint",
  "docker podman buildah skopeo kubectl helm kind kustomize minikube aws az gcloud ansible packer pulumi",
  "gh git-lfs hg jq yq curl wget zip unzip 7z xz zstd rsync ssh gpg sqlite3 psql mysql",
  "apt-get apt dpkg rpm fakeroot xvfb-run firefox google-chrome chromium chromedriver",
].flatMap((names) => names.split(" "));
