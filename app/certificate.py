"""A self-signed certificate, so that photos cross the local network encrypted."""

import socket
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import psutil
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

LIFETIME = timedelta(days=825)  # The longest that iOS accepts.


def local_addresses() -> list[str]:
    """This machine's IPv4 addresses, loopback last."""
    cards = psutil.net_if_addrs().values()
    found = {entry.address for card in cards for entry in card if entry.family == socket.AF_INET}
    return sorted(found, key=lambda address: (ip_address(address).is_loopback, address))


def certificate(home: Path, addresses: list[str]) -> Path:
    """A PEM file of key and certificate. It is kept for as long as it fits, since a phone must
    accept each new one."""
    path = home / "certificate.pem"
    names: list[x509.GeneralName] = [
        x509.DNSName("localhost"),
        *map(x509.IPAddress, map(ip_address, addresses)),
    ]
    now = datetime.now(UTC)
    if path.exists():
        kept = x509.load_pem_x509_certificate(path.read_bytes())
        covered = kept.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if set(names) <= set(covered) and kept.not_valid_after_utc > now + timedelta(days=30):
            return path
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Seesay")])
    start = now - timedelta(days=1)
    made = (
        x509.CertificateBuilder(
            subject, subject, key.public_key(), x509.random_serial_number(), start, start + LIFETIME
        )
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    home.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.touch(0o600)
    draft.write_bytes(private + made.public_bytes(pem))
    return draft.replace(path)
