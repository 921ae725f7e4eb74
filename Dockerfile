# One image for the web part and the workers. torch's Linux wheels carry CUDA, so the same image
# uses a GPU when it is given one (--gpus all) and the CPU otherwise.
FROM python:3.11-slim

ENV PATH=/opt/seesay/bin:$PATH
WORKDIR /srv/seesay

COPY . .
RUN python -m venv /opt/seesay && pip install --no-cache-dir --constraint requirements.lock .

RUN useradd --create-home seesay && install -d -o seesay /home/seesay/.cache
USER seesay
RUN mkdir -p /home/seesay/.local/share/seesay

EXPOSE 8000
CMD ["gunicorn", "--bind", "0.0.0.0:8000", "wsgi:app"]
