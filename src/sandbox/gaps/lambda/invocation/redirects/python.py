"""Keeps a Python process on loopback. What is meant for AWS goes, without TLS, to the sandbox's gateway."""

import os
import re
import socket
import ssl
import urllib.request

gateway = ("127.0.0.1", int(os.environ["CROWFLY_GATEWAY_PORT"]))
aws_hosts = re.compile(os.environ["CROWFLY_AWS_HOSTS"], re.IGNORECASE)
loopback = re.compile(r"(localhost|127(\.\d+){3}|::1|0\.0\.0\.0|::|)$", re.IGNORECASE)
sandbox_ports = (gateway[1], int(os.environ["CROWFLY_SANDBOX_PORT"]))


def routed(host, port=None, *rest):
    name = host.decode() if isinstance(host, bytes) else host or ""
    if aws_hosts.search(name) or (loopback.match(name) and port == 443):
        return gateway
    if loopback.match(name):
        return (host, port, *rest)
    raise socket.gaierror(socket.EAI_NONAME, "The sandbox lets a function reach only AWS and this machine, not " + name)


def route_last_argument(method):
    def call(self, *args):
        address = routed(*args[-1]) if isinstance(args[-1], tuple) else args[-1]
        return method(self, *args[:-1], address)

    return call


def route_name(query):
    return lambda host: query(routed(host)[0])


def getaddrinfo(host, port, *args, query=socket.getaddrinfo, **options):
    return query(*routed(host, port), *args, **options)


class PlainSocket(socket.socket):
    """Answers what HTTP clients ask of a TLS socket."""

    def getpeercert(self, binary_form=False):
        return {"subjectAltName": [("DNS", self.name), ("IP Address", "127.0.0.1")]}

    def selected_alpn_protocol(self):
        return None


def wrap_socket(context, sock, *args, wrap=ssl.SSLContext.wrap_socket, **options):
    try:
        for_sandbox = sock.getpeername()[1] in sandbox_ports
    except OSError:
        for_sandbox = False
    if not for_sandbox:
        return wrap(context, sock, *args, **options)
    timeout = sock.gettimeout()
    plain = PlainSocket(fileno=sock.detach())
    plain.settimeout(timeout)
    plain.name = options.get("server_hostname") or "localhost"
    return plain


for name in ("connect", "connect_ex", "sendto"):
    setattr(socket.socket, name, route_last_argument(getattr(socket.socket, name)))
for name in ("gethostbyname", "gethostbyname_ex", "gethostbyaddr"):
    setattr(socket, name, route_name(getattr(socket, name)))
socket.getaddrinfo = getaddrinfo
ssl.SSLContext.wrap_socket = wrap_socket
# The proxy variables are for programs that cannot be redirected.
urllib.request.getproxies = dict
