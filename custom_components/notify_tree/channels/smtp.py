"""E-mail through an SMTP server."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, parseaddr
import re
import socket
from ssl import SSLCertVerificationError, SSLError
from typing import Any, Final, override

import aiosmtplib
from homeassistant.core import HomeAssistant
from homeassistant.helpers.selector import (
    BooleanSelector,
    NumberSelector,
    NumberSelectorConfig,
    NumberSelectorMode,
    SelectSelector,
    SelectSelectorConfig,
)
from homeassistant.util.ssl import client_context, client_context_no_verify

from ..engine import Accepted, Failure, Reach
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from .base import Channel, ChannelError, Message
from .failures import bad_credentials, permanent, temporary
from .fields import LOGIN, TEXT, check_login
from .mail_layout import PICTURE_ID, SENDER, compose

_TIMEOUT: Final = 25
_STEP_TIMEOUT: Final = 15
_QUIT_TIMEOUT: Final = 2
_PORTS: Final = {"starttls": 587, "tls": 465, "none": 25}
_FIRST_PERMANENT_CODE: Final = 500
_LOGIN_REQUIRED: Final = 530
# Advice for a login that Google or Microsoft refused. It is chosen by the refusal's
# text and not by the host, since both also serve their customers' domains.
_LOGIN_ADVICE: Final = {
    "support.google.com": "app_password",
    "5.7.139": "no_passwords",
    "outlook.com": "no_passwords",
}
_DOMAIN_NAME: Final = re.compile(
    r"(?!localhost\.)([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z]([a-z0-9-]*[a-z0-9])?",
    re.ASCII | re.IGNORECASE,
)


class SmtpChannel(Channel):
    """Sends each mail over a connection of its own."""

    has_login = True
    fields = (
        Field("host", values.host, TEXT, required=True),
        Field(
            "port",
            values.port,
            NumberSelector(
                NumberSelectorConfig(min=1, max=65535, mode=NumberSelectorMode.BOX)
            ),
        ),
        Field(
            "encryption",
            values.one_of(*_PORTS),
            SelectSelector(
                SelectSelectorConfig(options=[*_PORTS], translation_key="encryption")
            ),
            default="starttls",
        ),
        Field("verify_ssl", values.boolean, BooleanSelector(), default=True),
        *LOGIN,
        SENDER,
    )
    reach = Reach.EMAIL
    embeds_picture = True

    @classmethod
    @override
    async def async_validate(
        cls, hass: HomeAssistant, options: dict[str, Any]
    ) -> dict[str, Any]:
        check_login(options)
        return options

    @override
    async def async_send(self, message: Message) -> Accepted:
        with _classified():
            mail = await self.hass.async_add_executor_job(
                _build, message, self.options["sender"]
            )
            await self._async_run_session(mail)
        return Accepted()

    @override
    async def async_check(self) -> None:
        with _classified():
            await self._async_run_session(None)

    async def _async_run_session(self, mail: EmailMessage | None) -> None:
        """Connect, log in, and send the mail if there is one."""
        options, encryption = self.options, self.options["encryption"]
        client = aiosmtplib.SMTP(
            hostname=options["host"],
            port=options["port"] or _PORTS[encryption],
            local_hostname="localhost",  # Until the connection has an address
            use_tls=encryption == "tls",
            start_tls=False,
            # The default contexts announce HTTP by ALPN, for which Exim hangs up.
            tls_context=client_context()
            if options["verify_ssl"]
            else client_context_no_verify(),
            timeout=_STEP_TIMEOUT,
        )
        try:
            async with asyncio.timeout(_TIMEOUT):
                local_name = await self.hass.async_add_executor_job(socket.getfqdn)
                await client.connect()
                local_address = client.get_transport_info("sockname")[0]
                client.local_hostname = _greeting(local_name, local_address)
                if encryption == "starttls":
                    await client.ehlo()
                    if not client.supports_extension("starttls"):
                        raise _wrong_encryption("failure.smtp.no_starttls", final=True)
                    await client.starttls()
                if options["username"]:
                    await client.login(options["username"], options["password"])
                if mail is None:
                    # A server says that it needs a login only once a mail is begun.
                    await client.mail(parseaddr(options["sender"])[1])
                else:
                    await client.send_message(mail)
            # The mail has been accepted by now, so an error during QUIT must not cause
            # a retry.
            with suppress(aiosmtplib.SMTPException, OSError):
                await client.quit(timeout=_QUIT_TIMEOUT)
        finally:
            client.close()


def _greeting(name: str, address: str) -> str:
    """Return what EHLO may say: a full domain name, or else an address literal."""
    if _DOMAIN_NAME.fullmatch(name):
        return name
    return f"[IPv6:{address.partition('%')[0]}]" if ":" in address else f"[{address}]"


def _build(message: Message, sender: str) -> EmailMessage:
    mail = compose(message, sender)
    # Seven bits pass every server unchanged.
    email = EmailMessage(SMTP.clone(cte_type="7bit"))
    email["From"] = sender
    email["To"] = message.address
    email["Subject"] = mail.subject
    email["Date"] = formatdate(message.due_at, usegmt=True)
    email.set_content(mail.text)
    page = EmailMessage(email.policy)
    page.set_content(mail.html, subtype="html")
    if mail.picture:
        maintype, _, subtype = (mail.picture.content_type or "").partition("/")
        page.add_related(
            mail.picture.content,
            maintype,
            subtype,
            cid=f"<{PICTURE_ID}>",
            filename=mail.picture.filename,
            disposition="inline",
        )
    email.make_alternative()
    email.attach(page)
    # Last, since setting the content drops every `Content-` header.
    for name, value in mail.headers.items():
        email[name] = value
    return email


@contextmanager
def _classified() -> Iterator[None]:
    """Turn the library's errors, which quote addresses, into ours."""
    try:
        yield
    except aiosmtplib.SMTPRecipientsRefused as err:
        raise _refusal(err.recipients[0]) from None
    except aiosmtplib.SMTPResponseException as err:
        raise _refusal(err) from None
    except TimeoutError:
        raise temporary(say("failure.smtp.timed_out")) from None
    except OSError as err:
        raise _connection_error(err) from None
    except aiosmtplib.SMTPException:
        raise permanent(say("failure.smtp.unsupported")) from None
    except ValueError:
        raise permanent(say("failure.smtp.bad_address")) from None


def _refusal(err: aiosmtplib.SMTPResponseException) -> ChannelError:
    """Classify by the SMTP reply code: 5xx is permanent, and anything else is temporary."""
    match err:
        case aiosmtplib.SMTPAuthenticationError():
            found = (
                key
                for sign, key in _LOGIN_ADVICE.items()
                if sign in err.message.lower()
            )
            what = next(found, "credentials")
        case _ if err.code == _LOGIN_REQUIRED:
            what = "login"
        case aiosmtplib.SMTPSenderRefused():
            what = "sender"
        case aiosmtplib.SMTPRecipientRefused():
            what = "recipient"
        case _:
            what = "refused"
    cause = say(f"failure.smtp.{what}", code=err.code)
    if err.code < _FIRST_PERMANENT_CODE:
        return temporary(cause)
    if isinstance(err, aiosmtplib.SMTPAuthenticationError):
        return bad_credentials(cause)
    return permanent(cause)


def _wrong_encryption(cause: str, *, final: bool) -> ChannelError:
    return ChannelError(Failure(say(cause), permanent=final, option="encryption"))


def _connection_error(err: OSError) -> ChannelError:
    match err.__cause__ or err:
        case SSLCertVerificationError():
            return temporary(say("failure.smtp.certificate"))
        case SSLError():
            return _wrong_encryption("failure.smtp.no_tls", final=False)
    return temporary(say("failure.smtp.unreachable"))
