"""A certificate for the local network, without which a phone's browser allows no microphone or viewfinder."""

import socket
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import psutil
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

FILE = "certificate.pem"
LIFETIME = timedelta(days=825)  # The longest that iOS accepts.
PEM = serialization.Encoding.PEM


def local_addresses() -> list[str]:
    """This machine's IPv4 addresses, the likeliest to reach a phone first and loopback last."""
    cards = psutil.net_if_addrs().values()
    found = {entry.address for card in cards for entry in card if entry.family == socket.AF_INET}
    # Docker's own networks start with 172.
    return sorted(
        found,
        key=lambda at: (ip_address(at).is_loopback, at.startswith("172."), not at.startswith("192.168."), at),
    )


def certificate(home: Path, addresses: list[str]) -> Path:
    """A PEM file of the key, the certificate and its authority. It is kept for as long as it fits,
    since a phone must be told to trust each new one."""
    path = home / FILE
    names: list[x509.GeneralName] = [
        x509.DNSName("localhost"),
        *map(x509.IPAddress, map(ip_address, addresses)),
    ]
    if authority(home):
        kept = x509.load_pem_x509_certificate(path.read_bytes())
        covered = kept.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if set(names) <= set(covered) and kept.not_valid_after_utc > datetime.now(UTC) + timedelta(days=30):
            return path
    home.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.touch(0o600)
    draft.write_bytes(_made(names))
    return draft.replace(path)


def authority(home: Path) -> bytes | None:
    """What a phone installs, as DER."""
    chain = x509.load_pem_x509_certificates((home / FILE).read_bytes()) if (home / FILE).exists() else []
    return chain[1].public_bytes(serialization.Encoding.DER) if len(chain) > 1 else None


def _made(names: list[x509.GeneralName]) -> bytes:
    """Phones will trust only an authority. Its key is thrown away, so it can vouch for nothing else."""
    signer, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer, subject = (x509.Name.from_rfc4514_string(f"CN={name}") for name in ("Seesay", "Seesay server"))
    start = datetime.now(UTC) - timedelta(days=1)

    def signed(name: x509.Name, holder: ec.EllipticCurvePrivateKey, *extensions: x509.ExtensionType) -> bytes:
        builder = x509.CertificateBuilder(
            issuer, name, holder.public_key(), x509.random_serial_number(), start, start + LIFETIME
        )
        for extension in (
            *extensions,
            x509.SubjectKeyIdentifier.from_public_key(holder.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()),
        ):
            builder = builder.add_extension(
                extension, isinstance(extension, x509.BasicConstraints | x509.KeyUsage)
            )
        return builder.sign(signer, hashes.SHA256()).public_bytes(PEM)

    only_signs_certificates = x509.KeyUsage(False, False, False, False, False, True, False, False, False)
    serves = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
    return (
        key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        + signed(subject, key, x509.SubjectAlternativeName(names), serves)
        + signed(issuer, signer, x509.BasicConstraints(ca=True, path_length=0), only_signs_certificates)
    )
