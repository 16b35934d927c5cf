import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookline.redact import redact

SECRET = "Zq7vLx2Rk9TbW4mHc8Ny"

PLACES = r"""
API_KEY=§ make deploy
export GITHUB_TOKEN="§"
PGPASSWORD='a b §' psql
PASSWORD='it'"'"'s§' run
DB_PASS=§ ./run
MYSQL_PWD=§ mysql
SECRET_KEY_BASE=§ rails s
TOKEN_PROD=§ x
STRIPE_KEY=§ x
GH_PAT=§ x
docker run -e AWS_SECRET_ACCESS_KEY=§/+a image
docker run --env=API_TOKEN=§ image
bash -c "export TOKEN=\"§\"; run"
TOKEN=${TOKEN:-§} run
kubectl create secret generic db --from-literal=password=§
java -Dspring.datasource.password=§ -jar a.jar
tool --password §
tool --password  "§ and more"
tool --api-key=§
tool --verbose --client-secret §
tool --key §
keytool -storepass §
curl -H "Authorization: Bearer §" https://example.com
curl -H 'authorization: Basic §==' https://example.com
curl -H "X-Api-Key: §" https://example.com
curl -H X-Auth-Token:§ https://example.com
curl -H 'Cookie: a=b; sid=§' https://example.com
curl -b 'sid=§' https://example.com
curl -u admin:§ https://example.com
curl -sSu "admin:§" https://example.com
curl --user=admin:§ https://example.com
curl -d '{"user":"a","password":"§"}' https://example.com
curl -d "{\"apiKey\": \"§\"}" https://example.com
curl -d 'user=a&password=§' https://example.com
curl 'https://example.com/?a=1&access_token=§&b=2'
curl 'https://example.com/blob?sv=1&sig=§%3D'
curl https://example.com/v1?key=§
curl https://hooks.slack.com/services/T000/B000/§
git clone https://user:§@example.com/a.git
git clone https://§@example.com/a.git
psql postgres://app:p@ss§@db:5432/app
psql postgres://app:a/§@db/app
redis-cli -u redis://:§@cache
redis-cli -h cache -a §
mysql -u root -p§ app
mysql -e "use a; select 1" -p§
sshpass -p a ssh gate sshpass -p § ssh host
sshpass -p § ssh host
docker login -u me -p § registry
echo § | docker login --password-stdin
printf '%s' "§" | gh auth login --with-token
echo '§' | sudo -S true
gh auth login --with-token <<< §
gh secret set NAME --body §
aws configure set aws_secret_access_key §
npm config set //example.com/:_authToken §
git config --global github.token §
openssl enc -pass pass:§
zip -P § a.zip a
htpasswd -b file user §
htpasswd -nbB user § > file
vercel deploy -t §
ConvertTo-SecureString "§" -AsPlainText
echo -e "§\n§" | passwd me
psql -c "ALTER USER a WITH PASSWORD '§'"
mysql -e "CREATE USER a IDENTIFIED BY '§'"
machine example.com login me password §
Server=db;User Id=sa;Pwd=§;
password: §
  client_secret = "§"
E   assert {'token': '§'} == {}
os.environ["API_KEY"] = "§"
connect(password="§")
PASSWORD='$§'
PASSWORD=p(§)
TOKEN+=§
JWT=§
VAULT_SECRET_ID=§
curl 'https://example.com/?a=1&b=2' -H 'Accept: a; b' -u me:§
curl -u §: https://example.com
curl -H Authorization:\ Bearer\ § https://example.com
http -a me:§ example.com
lftp -u me,§ host
twine upload -u __token__ -p §
redis-cli AUTH §
<password>§</password>
run(["tool", "--password", "§"])
client-key-data: §
パスワード：§です
トークンはghp_§§です
パスワードは§です
暗証番号：§
PIN=§ ./unlock
WIFI_PSK=§ join
pkcs11-tool --pin §
fly secrets set STRIPE=§
vault kv put app/db value=§
kubectl create secret generic db --from-literal=db=§
aws ssm put-parameter --name db --value §
aws secretsmanager put-secret-value --secret-string §
echo § | vercel env add KEY
gh secret set NAME <<< §
cargo login §
dotnet nuget push a.nupkg -k §
dotnet user-secrets set Db §
poetry config http-basic.own me §
mysqladmin -u root password §
sqlplus scott/§@orcl
mongoimport -u me -p §
rabbitmqctl add_user me §
echo db:5432:app:me:§ >> ~/.pgpass
curl -H 'apikey:§' https://example.com
curl 'https://example.com/back?code=§'
login({user:'me',password:'§'})
const apiKey: string = "§";
define('DB_PASSWORD', '§');
get(url, auth=("me", "§"))
{"name": "DB_PASSWORD", "value": "§"}
OTEL_EXPORTER_OTLP_HEADERS=x-team=§ run
run "${API_KEY:-§}"
printf 'TOKEN=%s' § > .env
Incorrect API key provided: §
""".strip().splitlines()

PREFIXES = "ghp_ github_pat_ glpat- sk- sk-ant-api03- sk-proj- sk_live_ xoxb- AIza ya29. npm_ hf_ pypi-Ag dop_v1_ hvs."

ORDINARY = r"""
git checkout 3f786850e387550fdab836ed7e6dc881de23001b
llm --max-tokens 5 --tokenizer gpt2
MAX_TOKENS=4096 TOKENIZERS_PARALLELISM=false run
mkdir -p src/auth && cp -p a b
ssh -p 2222 git@example.com
docker run -p 8080:80 -u 1000:1000 image
mysql -u root -p app
git commit -m "fix token refresh and password reset"
git commit -m "auth: add login"
git log --author=someone
grep -rn password src/
grep -rn "password=" src && echo "done"
docker run -u 1000:1000 curlimages/curl
sed 's/a/b/' -e TOKEN='$TOKEN'
grep -r "-----BEGIN PRIVATE KEY-----" .
sort --key=2 file
sorted(rows, key=len)
TOKEN=$GITHUB_TOKEN run
TOKEN="$(cat token.txt)" run
TOKEN=$(cat token.txt) run
curl -H "Authorization: Bearer $TOKEN" https://example.com
curl http://localhost:3000/@scope/name
git clone ssh://git@example.com:22/a.git
docker login --password-stdin registry
tool --token-file ./token --secret-name db
GOOGLE_APPLICATION_CREDENTIALS=./account.json run
SSH_AUTH_SOCK=/tmp/agent PWD=/srv run
pip install scikit-learn task-runner-with-a-very-long-name
git switch sk-1234-fix-the-login-page-again
tests/test_token.py:12: error: wrong
tests/test_auth.py::test_password_reset PASSED
--- PASS: TestLogin (0.00s)
def login(password: str, token: str) -> None:
    token = read_token(path)
if token == other: pass
claude --session 0b9f3c1e-7a42-4c55-9d1e-2f6a8b7c9d10
/srv/案件/secrets/token.txt
git commit -m "token: refresh before expiry"
git commit -m "cookie: set SameSite"
git push origin fix-token:main
git checkout 3f786850e387550fdab836ed7e6dc881de23001b -- src/auth
npm run generate-token:dev
docker run --name mongo -p 27017:27017 acme/auth-token:latest
docker build --secret id=npmrc,src=.npmrc .
aws s3api get-object --key reports/2026/01/summary.csv out
sshpass -e ssh -p 2222 host
echo "${TOKEN:-unset}" "${API_KEY:+set}"
SORT_KEY=name USE_TOKEN=1 LED_PIN=13 run
input_tokens: 12345, output_tokens: 67890
go test -run TestOAuth2TokenRefresh ./auth
echo SGVsbG8gV29ybGQh1x2Y | base64 -d
""".strip().splitlines()


@pytest.mark.parametrize("line", [*PLACES, "docker login \\\n  -u me \\\n  -p § registry"])
def test_a_secret_is_known_by_its_place(line):
    cleaned = redact(line.replace("§", SECRET))
    assert SECRET[:8] not in cleaned and SECRET[-8:] not in cleaned
    assert "[redacted]" in cleaned
    assert redact(cleaned) == cleaned


@pytest.mark.parametrize(
    "token",
    [
        *(prefix + SECRET * 2 for prefix in PREFIXES.split()),
        "AKIA" + SECRET[:16].upper(),
        f"eyJ{SECRET}.eyJ{SECRET}.{SECRET}",
        f"SG.{SECRET}.{SECRET}",
    ],
)
def test_a_token_is_known_by_its_shape(token):
    assert redact(f"echo {token} > 鍵") == "echo [redacted] > 鍵"


@pytest.mark.parametrize("kept", [slice(None), slice(1, None), slice(None, -1)])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n"])
def test_a_key_block_goes_even_if_it_was_cut(kept, newline):
    lines = ["-----BEGIN OPENSSH PRIVATE KEY-----", SECRET * 3, SECRET * 3, "-----END OPENSSH PRIVATE KEY-----"]
    cleaned = redact(f"before '{newline.join(lines[kept])}' after")
    assert SECRET not in cleaned
    assert cleaned.startswith("before '") and cleaned.endswith("' after")


@pytest.mark.parametrize("line", ORDINARY)
def test_ordinary_text_stays(line):
    assert redact(line) == line


@pytest.mark.parametrize(
    ("line", "cleaned"),
    [
        ("TOKEN=abc make; ls", "TOKEN=[redacted] make; ls"),
        ("sh -c 'TOKEN=abc' && echo 'x'", "sh -c 'TOKEN=[redacted]' && echo 'x'"),
        ('{"password":"abc","user":"me"}', '{"password":"[redacted]","user":"me"}'),
        ("git push https://me:abc@example.com/a", "git push https://me:[redacted]@example.com/a"),
        ("curl -H 'Authorization: Bearer abc' -v", "curl -H 'Authorization: Bearer [redacted]' -v"),
    ],
)
def test_only_the_secret_goes(line, cleaned):
    assert redact(line) == cleaned


@pytest.mark.parametrize("line", ["PIN=§", "cargo login §", "mysql " + "--force " * 100 + "-p§", "{token:'§'}"])
def test_a_short_secret_needs_no_shape(line):
    assert redact(line.replace("§", "4821")) == line.replace("§", "[redacted]")


@pytest.mark.parametrize("short_of_a_window", [0, 3, 12, 40])
def test_a_secret_is_found_anywhere_in_a_long_output(short_of_a_window):
    filler = "." * ((1 << 17) - short_of_a_window - 1) + "\n"
    assert redact(f"{filler}API_KEY={SECRET}\n{filler}") == f"{filler}API_KEY=[redacted]\n{filler}"


@pytest.mark.parametrize("piece", ["a", " ", " -a", "b", "a\\ ", "'", '"', '\\"', "''a", "://", "a=", "1."])
@pytest.mark.parametrize(
    "start", ["TOKEN=", "echo ", "htpasswd -b ", "cargo login", "Authorization:", "mc alias set ", "curl -u a:"]
)
def test_hostile_text_does_not_stall_the_search(start, piece):
    """A pattern that tries every way to divide this text would run into the time limit of the test."""
    text = f"{start}{piece * 30_000}(\nsudo ghp_{SECRET}{SECRET}"
    assert SECRET not in redact(text)


@pytest.mark.parametrize(
    "line",
    ['"Authorization: Bearer " + token', "cargo login --help", "echo -n | passwd", "tool --password  --verbose"],
)
def test_what_stands_before_a_missing_secret_stays(line):
    assert redact(line) == line


@given(st.text(), st.text())
def test_no_surrounding_text_hides_a_token(before, after):
    assert SECRET not in redact(f"{before}ghp_{SECRET}{SECRET}{after}")
