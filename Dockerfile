# docs/install.md has the commands to build and run this image.

FROM mambaorg/micromamba:2 AS micromamba

# Cells are compiled as they run, so the image keeps Go and the C toolchain.
FROM golang:1.26-bookworm
COPY --from=micromamba /bin/micromamba /usr/local/bin/micromamba

RUN useradd --create-home --uid 1000 player \
    && install -d -o player -g player /home/player/gamebook-notebooks
USER player
ENV GOPATH=/home/player/go
ENV PATH=/home/player/go/bin:$PATH

COPY --chown=player:player . /home/player/gamebook
WORKDIR /home/player/gamebook
RUN go install . \
    && gamebook lab --setup-only \
    && micromamba clean --all --yes

WORKDIR /home/player
EXPOSE 8888
# A published port reaches only a server on the container's network. The token stays on.
CMD ["gamebook", "lab", "--ip", "0.0.0.0", "--port", "8888", "--no-browser"]
