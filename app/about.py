"""What anyone may fetch: the help, and what a phone needs to trust and install the app."""

from flask import Blueprint, Response, abort, current_app, jsonify, render_template, url_for
from flask.typing import ResponseReturnValue

from app.certificate import authority
from app.service import service

about = Blueprint("about", __name__)


@about.get("/help")
def help() -> ResponseReturnValue:
    settings = service().settings
    return render_template(
        "help.html",
        minutes=round(settings.keep_seconds / 60),
        remote=bool(settings.reasoner_url),
        has_certificate=bool(authority(settings.home)),
    )


@about.get("/certificate.crt")
def certificate() -> ResponseReturnValue:
    return Response(authority(service().settings.home) or abort(404), mimetype="application/x-x509-ca-cert")


@about.get("/service-worker.js")
def service_worker() -> ResponseReturnValue:
    """At the root, since a service worker sees only what is below it."""
    return current_app.send_static_file("service-worker.js")


@about.get("/manifest.webmanifest")
def manifest() -> ResponseReturnValue:
    response = jsonify(
        name="Seesay",
        description="Take a photo, ask about it, and hear the answer.",
        start_url="/",
        display="standalone",
        background_color="#fbfaf7",
        theme_color="#123f73",
        icons=[
            {
                "src": url_for("static", filename=f"icon-{side}.png"),
                "sizes": f"{side}x{side}",
                "type": "image/png",
            }
            for side in (192, 512)
        ],
        share_target={
            "action": "/share",
            "method": "POST",
            "enctype": "multipart/form-data",
            "params": {"files": [{"name": "chosen", "accept": ["image/*"]}]},
        },
    )
    response.mimetype = "application/manifest+json"
    return response
