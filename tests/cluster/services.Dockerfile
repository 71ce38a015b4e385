# Stands in for the upstream images of the chart's bundled services: the same programs, under the same names.
FROM scratch AS pause
COPY catatonit /
ENTRYPOINT ["/catatonit", "-P"]

# That image already holds half of what an MLflow server needs.
FROM localhost/caspo-core:libraries AS services
ARG PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_CERT
COPY weed /usr/local/bin/
ENV PATH=/usr/lib/postgresql/15/bin:$PATH
RUN useradd --uid 999 postgres \
    && mkdir /etc/postgresql-common && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.conf \
    && apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends postgresql-15 \
    && rm -r /var/lib/apt/lists /var/cache/apt /usr/lib/*/libLLVM* /usr/lib/*/libz3* \
    && install-packages --compile-bytecode -r /opt/requirements.txt 'mlflow[auth]' psycopg2-binary
