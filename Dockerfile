# The TIRA image. The trained model must lie beside this file as model.microtc; see docs/tira.md.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends g++ \
 && if ! python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null; then \
      apt-get install -y --no-install-recommends python3-dev; fi
RUN python3 -m venv /opt/microtc \
 && /opt/microtc/bin/pip install --no-cache-dir --no-deps \
      "backports.zstd==1.9.0; python_version < '3.14'" \
      cachetools==8.0.5 click==8.5.1 cloudpickle==3.1.3 filelock==4.7.0 liblinear-official==2.50.0 loky==3.7.0 \
      lxml==6.2.1 msgspec==0.23.0 numpy==2.4.6 psutil==7.2.2 regex==2026.12.32 scipy==1.17.1 tabulate==0.10.0 \
      threadpoolctl==3.8.0 tomlkit==0.15.3 tqdm==4.70.2
COPY pyproject.toml README.md /source/
COPY microtc_cli /source/microtc_cli
RUN /opt/microtc/bin/pip install --no-cache-dir --no-deps /source && /opt/microtc/bin/pip check
# Any encoder in the model needs its tokenizer, and a transformer also needs its runtime.
COPY model.microtc /source/
RUN if python3 -m zipfile -l /source/model.microtc | grep -q '[.]tokenizer[.]npy'; then \
      /opt/microtc/bin/pip install --no-cache-dir --no-deps tokenizers==0.22.2; fi \
 && if python3 -m zipfile -l /source/model.microtc | grep -q '[.]graph[.]npy'; then \
      /opt/microtc/bin/pip install --no-cache-dir onnxruntime==1.32.0; fi

FROM ${BASE}
COPY --from=build /opt/microtc /opt/microtc
COPY model.microtc /opt/model.microtc
# The link keeps the command on the PATH of a login shell too.
RUN ln -s /opt/microtc/bin/microtc /usr/local/bin/microtc && chmod a+r /opt/model.microtc
ENV MICROTC_MODEL=/opt/model.microtc
ENTRYPOINT ["microtc", "predict"]
