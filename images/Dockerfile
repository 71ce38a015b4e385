# All the images; images/build makes them. LIBRARIES names the stage below that an image is built on.
ARG LIBRARIES=core
ARG CPU_BASE=docker.io/library/python:3.14-slim-bookworm
# This base has no CUDA. Each image gets it, with nvcc where it is needed, from NVIDIA's wheels in the version that its
# torch asks for. It has Python 3.12, the latest for which SGLang and all that it needs are built.
ARG CUDA_BASE=docker.io/library/ubuntu:24.04

FROM ${CPU_BASE} AS cpu
RUN python3 -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH
COPY images/install /usr/local/bin/install-packages

FROM ${CUDA_BASE} AS cuda
# Triton and the engines compile on first use, with g++ and Python's headers. NCCL reaches RDMA devices through ibverbs.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates g++ ibverbs-providers libnuma1 python3-dev python3-venv \
    && rm -r /var/lib/apt/lists \
    && python3 -m venv /opt/venv
# A pod sees no GPU but those that the device plugin names. Some clusters mount the driver at /usr/local/nvidia.
ENV PATH=/opt/venv/bin:/usr/local/nvidia/bin:$PATH LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    NVIDIA_VISIBLE_DEVICES=void NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY images/install /usr/local/bin/install-packages
COPY images/requirements/sglang-kernels.txt /opt/

# Every step starts a new Python that cannot write beside the libraries, so their bytecode is compiled here.
FROM cpu AS core
COPY images/requirements/core.txt /opt/requirements.txt
RUN --mount=type=secret,id=pip install-packages --compile-bytecode -r /opt/requirements.txt

FROM core AS transformers
COPY images/requirements/cpu.txt /opt/requirements.txt
RUN --mount=type=secret,id=pip install-packages --compile-bytecode -r /opt/requirements.txt

FROM transformers AS trl
COPY images/requirements/cpu-train.txt /opt/requirements.txt
RUN --mount=type=secret,id=pip install-packages --compile-bytecode -r /opt/requirements.txt

FROM cuda AS sglang
COPY images/requirements/sglang.txt /opt/requirements.txt
RUN --mount=type=secret,id=pip install-packages --compile-bytecode -r /opt/requirements.txt

FROM cuda AS vllm
COPY images/requirements/vllm.txt /opt/requirements.txt
RUN --mount=type=secret,id=pip install-packages --compile-bytecode -r /opt/requirements.txt

FROM cuda AS deepspeed
COPY images/requirements/deepspeed.txt /opt/requirements.txt
RUN --mount=type=secret,id=pip install-packages --compile-bytecode -r /opt/requirements.txt

# For the online baselines, which sample with SGLang as they train.
FROM sglang AS online
COPY images/requirements/gpu.txt /opt/requirements.txt
RUN --mount=type=secret,id=pip install-packages --compile-bytecode -r /opt/requirements.txt

FROM ${LIBRARIES}
COPY . /opt/source
RUN --mount=type=secret,id=pip install-packages /opt/source \
    && install -m 755 /opt/source/images/check.py /usr/local/bin/check-image \
    && mkdir /opt/caspo && mv /opt/source/components /opt/source/pipelines /opt/caspo && rm -r /opt/source \
    && chmod -R a+rX /opt/caspo \
    && python -m compileall -q /opt/caspo /opt/venv/lib/python3.*/site-packages/caspo \
    && useradd --uid 10001 --gid 0 --no-log-init --home-dir /home/caspo caspo \
    && install -d -m 1777 /home/caspo
# A cluster may impose another user id: HOME is open to any, and USER spares torch a look-up in /etc/passwd.
ENV HOME=/home/caspo USER=caspo PYTHONPATH=/opt/caspo PYTHONUNBUFFERED=1 \
    DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1 MLFLOW_DISABLE_TELEMETRY=true VLLM_NO_USAGE_STATS=1 \
    GIT_PYTHON_REFRESH=quiet
USER 10001
WORKDIR /home/caspo
ARG LIBRARIES
RUN check-image $LIBRARIES
ENTRYPOINT ["caspo"]
