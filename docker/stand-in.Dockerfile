# Takes the place of a manylinux image in `nox -s cibuildwheel`, which gives the arguments. It has
# the layout that cibuildwheel expects, and a compiler that links with the oldest glibc.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}

ARG COMPILER_PACKAGES
ARG PYTHONS
COPY micromamba /usr/local/bin/
# cibuildwheel runs its own small scripts with whichever Python is called cp39.
RUN --mount=type=secret,id=certificates set -eu; \
    if [ -s /run/secrets/certificates ]; then export MAMBA_SSL_VERIFY=/run/secrets/certificates; fi; \
    create="micromamba create --yes --quiet --override-channels --channel conda-forge --prefix"; \
    $create /opt/compiler $COMPILER_PACKAGES; \
    $create /opt/tools python auditwheel patchelf; \
    for python in $PYTHONS; do \
        tag="cp$(echo "$python" | tr -d .)"; \
        $create "/opt/python/$tag-$tag" "python=$python" "python_abi=$python=*_$tag" pip python-build; \
    done; \
    micromamba clean --yes --quiet --all --force-pkgs-dirs; \
    ln -s /opt/tools /opt/python/cp39-cp39; \
    ln -s /opt/tools/bin/auditwheel /opt/tools/bin/patchelf /usr/local/bin/

ARG TRIPLE
ARG LINK_FLAGS
# Besides trying the compiler, this makes podman's cache notice new arguments, which ENV does not.
RUN echo 'int main() {}' | "/opt/compiler/bin/$TRIPLE-g++" $LINK_FLAGS -x c++ -o /dev/null -
ENV CXX=/opt/compiler/bin/${TRIPLE}-g++ LDFLAGS="${LINK_FLAGS}"
