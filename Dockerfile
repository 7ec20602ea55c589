# docs/install.md has the commands to build and run this image.

FROM mambaorg/micromamba:2.3.3 AS micromamba

# Cells are compiled as they run, so the image keeps Go and the C toolchain.
FROM golang:1.26.8-bookworm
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
# The volume is the notebooks' folder, so high scores must be there to outlive the container.
ENV GAMEBOOK_STORE=/home/player/gamebook-notebooks/.store
# A published port reaches only a server on the container's network. Tokens stay on.
ENV GAMEBOOK_SHARE_ADDR=0.0.0.0:8900
# The container's own address is of no use outside it.
ENV GAMEBOOK_SHARE_URL=http://127.0.0.1:8900/
EXPOSE 8888 8900
CMD ["gamebook", "lab", "--ip", "0.0.0.0", "--port", "8888", "--no-browser"]
