"""Made-up secrets in the forms that they are met in, and look-alikes that must survive."""

import base64
import hashlib
import random
import string


def fake(seed, size=24, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=size))


def _rows(table):
    return [row.replace("⏎", "\n") for row in table.strip().splitlines()]


# `§` is the secret. These hold a password, which may be short and made of words.
PASSWORD_FORMS = _rows(r"""
postgres://app:§@db.example.com/shop
redis://:§@cache.example.com:6379/0
mongodb+srv://app:§@cluster.example.com/shop?retryWrites=true
jdbc:mysql://db.example.com/shop?user=app&password=§&ssl=true
jdbc:sqlserver://db.example.com;user=app;password=§;encrypt=true
jdbc:oracle:thin:app/§@db.example.com:1521/shop
app:§@tcp(db.example.com:3306)/shop
Server=db;User Id=app;Password=§;
Driver={ODBC};Uid=app;Pwd={§};
host=db.example.com user=app password=§ dbname=shop
curl -u admin:§ https://example.com
curl -sSu admin:§ https://example.com
curl --user=admin:§ https://example.com
curl --user 'admin:§' https://example.com
curl https://example.com \⏎  -u admin:§
curl -d 'user=app&password=§' https://example.com
wget --http-password=§ https://example.com
http -a admin:§ example.com
PGPASSWORD=§ psql -h db
mysql -u root -p§ shop
mysqldump -u root -p'§' shop
mongosh -u app -p § shop
sqlcmd -S db -U sa -P §
redis-cli -h cache -a § ping
sshpass -p § ssh app@example.com
sshpass -p '§' ssh app@example.com
docker login -u app -p § images.example.com
echo § | docker login -u app --password-stdin
docker run -e POSTGRES_PASSWORD=§ postgres
az login --service-principal -u app -p §
ldapsearch -D cn=admin -w § -b dc=example
openssl pkcs12 -export -passout pass:§
keytool -list -storepass § -keystore app.jks
htpasswd -b users app §
kubectl create secret generic db --from-literal=password=§
gh secret set DEPLOY --body §
java -Dspring.datasource.password=§ -jar app.jar
login --password §
export DB_PASS="§"
DB_PASSWORD=${DB_PASSWORD:-§}
set -x DB_PASSWORD §
password: §
  - password: '§'
password: |⏎  §
- name: DB_PASSWORD⏎  value: §
{"name": "DB_PASSWORD", "value": "§"}
{"user": "app", "password": "§"}
["login", "--password", "§"]
password     = "§"
password = §
spring.datasource.password=§
<password>§</password>
<add key="DbPassword" value="§" />
<user name="app" password="§"/>
<key>Password</key>⏎<string>§</string>
variable "db_password" {⏎  default = "§"⏎}
ENV DB_PASSWORD §
ARG DB_PASSWORD=§
$env:DB_PASSWORD = "§"
ConvertTo-SecureString "§" -AsPlainText -Force
Connect-Shop -Password §
CREATE USER app WITH PASSWORD '§';
alter role app with password '§';
CREATE USER 'app'@'%' IDENTIFIED BY '§';
machine example.com login app password §
machine example.com⏎  login app⏎  password §
requirepass §
PASS: §
https://me@corp.example:§@proxy.example.com:8080
net user app § /add
db.example.com:5432:shop:app:§
- value: §⏎  name: DB_PASSWORD
{"ParameterKey":"DBPassword","ParameterValue":"§"}
<ns:password type="text">§</ns:password>
SET PASSWORD FOR 'app'@'%' = '§';
smtp.login("app", "§")
apiVersion: v1⏎kind: Secret⏎stringData:⏎  mailer: §⏎type: Opaque
password: str = "§"
'password' => '§',
define('DB_PASSWORD', '§');
os.environ["DB_PASSWORD"] = "§"
os.getenv("DB_PASSWORD", "§")
requests.get(url, auth=("app", "§"))
connect(user="app", password="§")
dbPassword := "§"
**Password:** `§`
""")
# These hold a generated value.
TOKEN_FORMS = _rows(r"""
git clone https://§@git.example.com/shop.git
https://§:x-oauth-basic@git.example.com/shop.git
https://maps.example.com/v1/find?q=pier&key=§
https://files.example.com/a.zip?sv=2024&sig=§&sp=r
https://files.example.com/a.zip?X-Amz-Signature=§
https://example.com/callback#access_token=§&state=1
https://example.com/api/run?code=§
https://hooks.slack.com/services/§
https://discord.com/api/webhooks/123456789012345678/§
AccountName=shop;AccountKey=§;EndpointSuffix=example.com
Endpoint=sb://shop.example.com/;SharedAccessKeyName=root;SharedAccessKey=§
authorization: bearer §
Authorization: Token §
Proxy-Authorization: Basic §
curl -H 'Authorization: Bearer §' https://example.com
curl -H "X-Api-Key: §" https://example.com
PRIVATE-TOKEN: §
Ocp-Apim-Subscription-Key: §
Cookie: theme=dark; sid=§
Set-Cookie: id=§; Path=/account/orders; HttpOnly
curl -b 'id=§' https://example.com
{"auths": {"images.example.com": {"auth": "§"}}}
{"apiKey":"§"}
headers["Authorization"] = "Bearer §"
client_secret: §
client-key-data: §
export GITHUB_PAT=§
MAPS_KEY=§
MAPSKEY: §
API_KEY_PROD=§
SECRET_KEY_BASE=§
stripeKey = "§"
const token = process.env.TOKEN || "§"
client.setApiKey("§")
//packages.example.com/:_authToken=§
npm config set //packages.example.com/:_authToken §
aws configure set aws_secret_access_key §
aws_session_token = §
deploy --auth §
app:§@db.example.com:5432/shop
curl -u §: https://example.com
gh auth login --with-token <<< §
vault login §
token:⏎  §
JWT=§
Password for admin: §
deploy --api-key=§
echo § | gh auth login --with-token
My API key is §.
Use the token § for now
the password for the staging database is §
| token | § |
密码是 §
""")
_BODY = fake("key", 64)
_PREFIXES = (
    "sk-ant-api03- sk-proj- sk_live_ rk_live_ whsec_ ghp_ gho_ github_pat_ glpat- xoxb- xapp- hf_ npm_ gsk_ xai-"
)
_PREFIXES += " AIza ya29. GOCSPX- shpat_ dop_v1_ dckr_pat_ hvs. lin_api_ ntn_ sbp_ pplx- r8_ ATATT dp.pt. glsa_ tvly-"

# The text, and the secret in it.
FORMS = [
    *((form, fake(form)) for form in PASSWORD_FORMS + TOKEN_FORMS),
    *(("§", prefix + fake(prefix, 40)) for prefix in _PREFIXES.split()),
    ("§", "AK" + "IA" + fake("aws", 16, string.ascii_uppercase + "234567")),
    ("§", "SG" + "." + fake("sg", 22) + "." + fake("grid", 43)),
    ("§", ".".join(["ey" + "J" + fake("head"), "ey" + "J" + fake("claims", 90), fake("signed", 43)])),
    ("123456789:§", "AA" + fake("bot", 33)),
    ("postgres://app:§@db.example.com/shop", fake("a", 12) + "/" + fake("b", 12)),
    ("postgres://app:§@db.example.com/shop", fake("c", 6) + "@" + fake("d", 6)),
    ("authorization: basic §", base64.b64encode(b"admin:" + fake("basic", 8).encode()).decode()),
    ("AWS_SECRET_ACCESS_KEY=§", f"/Jalr/{fake('slash')}+x"),
    ("api_key: §", "-".join(fake(size, size, "0123456789abcdef") for size in (8, 4, 4, 4, 12))),
    ("token: §", fake("letters", 20, string.ascii_lowercase)),
    ("password = '§'", "Tr0ub4(dor)&3"),
    ("DB_PASSWORD=§", "p@$$w0rd#1!"),
    ('passphrase: "§"', "correct horse battery staple"),
    ("the password is §.", "hunter2"),
    ("-----BEGIN RSA PRIVATE" + " KEY-----\n§\n-----END RSA PRIVATE KEY-----", _BODY),
    ("-----BEGIN PRIVATE" + " KEY-----\r\n§\r\n-----END PRIVATE KEY-----", _BODY[::-1]),
]

_COMMIT = hashlib.sha1(b"a commit").hexdigest()
_DIGEST = hashlib.sha256(b"a file").digest()
LOOK_ALIKES = _rows(rf"""
All tests pass: `make test`
Sign in with `?apikey=`. Its MCP endpoints (`/mcp`) stay open.
Set `DB_PASSWORD=`, then 2 more (see `.env.example`).
- [x] Unit tests pass: `bash tests/run.sh`
commit {_COMMIT}
https://git.example.com/shop/commit/{_COMMIT}
Fix the token {_COMMIT} broke
key: build-{_COMMIT}
cache_key = "{_DIGEST.hex()}"
image: shop@sha256:{_DIGEST.hex()}
"integrity": "sha256-{base64.b64encode(_DIGEST).decode()}"
example.com/oauth2 v0.21.0 h1:{base64.b64encode(_DIGEST).decode()}
session_id: 123e4567-e89b-12d3-a456-426614174000
Idempotency-Key: 123e4567-e89b-12d3-a456-426614174000
"js-tokens": "^4.0.0",
"registry-auth-token": "5.0.2-beta1",
password: str
password: SecretStr
password: string;
password: Optional[str] = None
password = models.CharField(max_length=128)
password = request.form.password
password = new_password
self.password = password
connect(user=user, password=hashed)
if password == "":
token = get_token()
token = base64.b64encode(raw)
token: Oauth2Token
token = tokens[0]
const apiKey = process.env.OPENAI_API_KEY;
api_key = os.environ["API_KEY"]
api_key_env = "OPENAI_API_KEY"
API_KEY=${{API_KEY}}
PASSWORD=$DB_PASSWORD
PASSWORD=$(cat /run/secrets/db)
token: ${{{{ secrets.GITHUB_TOKEN }}}}
password: "{{{{ vault_password }}}}"
set PASSWORD=%DB_PASSWORD%
API_KEY=your-api-key-here
API_KEY=<your key>
password: changeme
password: ********
OPENAI_API_KEY=sk-...
GITHUB_TOKEN=ghp_{"x" * 36}
Authorization: Bearer $TOKEN
Authorization: Bearer YOUR_ACCESS_TOKEN
Authorization: Bearer <token>
postgres://user:password@localhost/shop
postgres://app:${{DB_PASSWORD}}@db/shop
http://localhost:3000/@vite/client
ssh://git@git.example.com/shop.git
curl -u "$USER:$TOKEN" https://example.com
The password is required.
Password: required for all accounts
The token is refreshed automatically.
Use Bearer authentication or Basic authorization.
Pass the --password option or the --token flag.
"password": "Enter your password"
"password": "Must be at least 8 characters"
<input type="password" name="password">
SSH_KEY=/home/someone/.ssh/id_ed25519
PWD=/home/Someone/shop2
private_key: certs/server2.pem
PASSWORD_FILE=/run/secrets/db
token_url = "https://example.com/oauth2/token"
secretName: shop-tls-2024
src/auth/token.ts:42:export function refresh()
--- PASS: TestLogin2 (0.00s)
max_tokens = 128000
cache_key = "user_profile_2024_v2"
credentials: "same-origin"
id-token: write
pat = "(?:a|b)[0-9]+x2"
PublicKeyToken=b03f5f7f11d50a3a
no revision identified by '0009_orders'
existingSecret: postgres-auth
the token is base64-encoded
if not password:⏎    raise_error2()
SESSION=123e4567-e89b-12d3-a456-426614174000
https://example.com:8443/find?email=a@example.com
author: someone2024
pip install scikit-learn task-runner-for-python3
docker run -u 1000:1000 -p 8080:80 shop
docker login && mkdir -p build/output
mysql -u root -p shop
ssh -p 2222 app@example.com
""")
