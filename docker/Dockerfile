# gpuarray's image for one variant, from the wheels in dist/. See docs/images.md.
ARG BASE_IMAGE

FROM ${BASE_IMAGE} AS python
USER root
RUN command -v python3 || { \
        apt-get update \
        && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends python3 \
        && rm -rf /var/lib/apt/lists/*; \
    }


FROM python AS build
# Debian and Ubuntu package this part of Python separately.
RUN python3 -c "import ensurepip" 2>/dev/null || { \
        apt-get update \
        && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends python3-venv; \
    }
RUN python3 -m venv /opt/gpuarray
COPY dist/ /wheels/
ARG VARIANT=cpu
ARG VERSION=""
ARG PIP_INDEX_URL=""
# The first install has no index, so the project's own wheels can come only from dist/.
RUN --mount=type=secret,id=certificates set -eu; \
    : "${VERSION:?give the version of the wheels as a build argument}"; \
    if [ -s /run/secrets/certificates ]; then export PIP_CERT=/run/secrets/certificates; fi; \
    set -- "gpuarray-core==$VERSION"; \
    case "$VARIANT" in \
        cpu) ;; \
        cuda*) set -- "$@" "gpuarray-$VARIANT[ctk]==$VERSION" ;; \
        *) set -- "$@" "gpuarray-$VARIANT==$VERSION" ;; \
    esac; \
    install="/opt/gpuarray/bin/pip install --no-cache-dir --only-binary :all:"; \
    $install --no-index --no-deps --find-links /wheels "$@"; \
    $install "$@"


FROM python
# Before a RUN, since podman's cache would keep old labels where only their arguments change.
ARG BASE_IMAGE
ARG VARIANT=cpu
ARG VERSION=""
ARG REVISION=""
RUN useradd --create-home --user-group --uid 10001 gpuarray
COPY --from=build /opt/gpuarray /opt/gpuarray
ENV PATH=/opt/gpuarray/bin:${PATH}
LABEL org.opencontainers.image.title="gpuarray-${VARIANT}" \
      org.opencontainers.image.description="NumPy on the GPU" \
      org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.revision="${REVISION}" \
      org.opencontainers.image.licenses="MIT" \
      org.opencontainers.image.base.name="${BASE_IMAGE}"
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /home/gpuarray
CMD ["python"]
