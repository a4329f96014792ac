# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Unpack packages of any Debian release without installing them. Each release
# has private apt state in the cache; the host's is only read. A RELEASE is a
# name such as bookworm, or bookworm+arm64 for another architecture than amd64.

apt_architecture() {
	[[ $1 == *+* ]] && echo "${1#*+}" || echo amd64
}

# The host's own address for the suite that matches the regular expression $1.
# Other vendors use Debian's suite names too, so the origin decides where it is
# known; before the first apt-get update it is not.
apt_mirror() {
	# shellcheck disable=SC2016 # apt expands these
	local format='$(RELEASE) $(COMPONENT) $(REPO_URI) $(ORIGIN)'

	{
		apt-get indextargets --format "$format" | awk '$4 == "Debian"'
		apt-get indextargets --format "$format" --no-release-info
	} | awk -v suite="^($1)\$" \
		'$1 ~ suite && $2 == "main" && !seen++ { print $3 }'
}

apt_sources() {
	local release=${1%+*} main security
	local host='bookworm|trixie|forky|sid|(old)*stable|testing|unstable'
	local key=/usr/share/keyrings/debian-archive-keyring.gpg
	local deb="deb [signed-by=$key target=Packages]"

	main=$(apt_mirror "$host")
	security=$(apt_mirror "($host)-security")
	[[ $main ]] ||
		die "apt knows no Debian mirror to fetch $release packages" \
			"from; add one, or give scripts/vm --kernel PATH"
	echo "$deb $main $release main"
	echo "$deb $main $release-backports main"
	[[ -z $security ]] || echo "$deb $security $release-security main"
}

# apt_in RELEASE apt-get|apt-cache ARGS...
apt_in() {
	local state=$CACHE/apt/$1 tool=$2 architecture

	architecture=$(apt_architecture "$1")
	shift 2

	"$tool" -o Dir::Etc::SourceList="$state/sources.list" \
		-o Dir::Etc::SourceParts=/dev/null \
		-o Dir::Etc::Preferences=/dev/null \
		-o Dir::Etc::PreferencesParts="$state/empty" \
		-o Dir::State::Lists="$state/lists" \
		-o Dir::State::status=/dev/null \
		-o Dir::Cache="$state/cache" \
		-o Dir::Cache::pkgcache=pkgcache.bin \
		-o APT::Architecture="$architecture" \
		-o APT::Architectures="$architecture" \
		-o APT::Default-Release= \
		-o APT::Install-Recommends=false \
		-o APT::Sandbox::User="$(id -un)" \
		-o Acquire::Retries=3 -o Debug::NoLocking=true "$@"
}

# Mirrors drop old versions, so lists are trusted for an hour only.
apt_refresh() {
	local state=$CACHE/apt/$1

	command -v apt-get >/dev/null ||
		die "fetching kernels and tools needs apt; on this system," \
			"give scripts/vm --kernel PATH"
	mkdir -p "$state"/{lists/partial,cache/archives/partial,empty}
	(
		flock 9
		[[ -z $(find "$state" -name updated -mmin -60) ]] || exit 0
		apt_sources "$1" >"$state/sources.list"
		apt_in "$1" apt-get -qq --error-on=any update
		touch "$state/updated"
	) 9>"$state/lock"
}

# apt_depends RELEASE SUITE PACKAGE...
#
# Print NAME=VERSION for the packages and all they need. SUITE, if not empty,
# is preferred to the rest of the release.
apt_depends() {
	local release=$1 suite=$2
	shift 2

	apt_in "$release" apt-get -t "$suite" --simulate install "$@" |
		awk '$1 == "Inst" { print $2 "=" substr($3, 2) }'
}

# apt_unpack RELEASE PACKAGE...: into the working directory.
apt_unpack() {
	local release=$1 deb
	shift

	say "unpacking into $DEST: ${*%%=*}"
	apt_in "$release" apt-get -qq download "$@"
	for deb in *.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
}
