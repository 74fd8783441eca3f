#!/bin/bash
# sudo, for a job in a sandbox. It asks for no password, and its root is the sandbox's and not the machine's.
# The job's variables are kept, as with -E, because its proxy and certificates are in them.
flags=ABbD:EeHg:iKklnPp:SsT:u:Vv
long=askpass,background,bell,chdir:,command-timeout:,edit,group:,list,login,non-interactive,preserve-env::,preserve-groups
long+=,prompt:,remove-timestamp,reset-timestamp,set-home,shell,stdin,user:,validate,version
parsed=$(getopt --name sudo --options "+$flags" --longoptions "$long" -- "$@") || exit 1
eval "set -- $parsed"

user=root group='' folder='' shell='' keeps_home='' sets_home='' in_background='' needs_no_command=''
while [[ $1 != -- ]]; do
  case $1 in
    -u | --user) user=${2#\#} && shift ;;
    -g | --group) group=${2#\#} && shift ;;
    -D | --chdir) folder=$2 && shift ;;
    -p | --prompt | -T | --command-timeout) shift ;;
    -E) keeps_home=yes ;;
    --preserve-env) [[ -z $2 || ,$2, == *,HOME,* ]] && keeps_home=yes; shift ;;
    -H | --set-home) sets_home=yes ;;
    -i | --login) shell=login sets_home=yes ;;
    -s | --shell) shell=plain ;;
    -b | --background) in_background=yes ;;
    -v | --validate | -k | --reset-timestamp | -K | --remove-timestamp) needs_no_command=yes ;;
    -l | --list) echo "(ALL) NOPASSWD: ALL" && exit ;;
    -V | --version) echo "The sudo of a reviewos sandbox" && exit ;;
    -e | --edit) echo "sudo: --edit needs a terminal, and a job has none" >&2 && exit 1 ;;
  esac
  shift
done
shift

assignments=()
while [[ $1 =~ ^[A-Za-z_][A-Za-z0-9_]*= ]]; do assignments+=("$1") && shift; done
if (($# == 0)) && [[ -z $shell ]]; then
  [[ -n $needs_no_command ]] && exit
  echo "sudo: give a command to run" >&2 && exit 1
fi

account=$(getent passwd -- "$user") || { echo "sudo: unknown user $user" >&2 && exit 1; }
IFS=: read -r name _ uid gid _ home _ <<< "$account"
export SUDO_USER=${USER:-runner} SUDO_UID=$UID SUDO_GID=${GROUPS[0]} SUDO_COMMAND=$* USER=$name LOGNAME=$name
export PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin
[[ -n $keeps_home && -z $sets_home ]] || export HOME=$home
unset XDG_RUNTIME_DIR

if [[ -n $shell ]]; then
  # As the real one does, it quotes everything but a dollar sign.
  if (($# > 0)); then printf -v line '%q ' "$@" && set -- -c "${line//\\\$/\$}"; fi
  if [[ $shell == login ]]; then folder=${folder:-$home} && set -- --login "$@"; fi
  set -- /bin/bash "$@"
fi

become=(/run/reviewos/become "--reuid=$uid" "--regid=${group:-$gid}" --init-groups)
command=("${become[@]}" env ${folder:+"--chdir=$folder"} -- "${assignments[@]}" "$@")
[[ -n $in_background ]] || exec "${command[@]}"
"${command[@]}" &
