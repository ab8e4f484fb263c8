FROM python:3.12-slim

# The CPU build of torch. For a GPU server: --build-arg TORCH_INDEX=https://pypi.org/simple
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu

ENV PIP_NO_CACHE_DIR=1 \
    NUMBA_CACHE_DIR=/var/cache/taxaloom \
    TAXALOOM_HOME=/data

WORKDIR /src
COPY requirements.txt .
RUN pip install --index-url "$TORCH_INDEX" "$(grep '^torch==' requirements.txt)" \
 && pip install -r requirements.txt
COPY . .
RUN pip install --no-deps . \
 && useradd --create-home taxaloom \
 && install -d -o taxaloom "$NUMBA_CACHE_DIR" "$TAXALOOM_HOME"

USER taxaloom
WORKDIR /data
RUN taxaloom compile

VOLUME /data
EXPOSE 8000
CMD ["taxaloom", "serve", "--host", "0.0.0.0"]
