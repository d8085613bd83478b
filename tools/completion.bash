# shellcheck shell=bash
# Bash completion for earl. Written by `make docs` from src/cli/table.c.
_earl() {
  local typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local word words formats paths
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $typed == = ]] && typed=
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in
      analyze) formats='text csv json html cubex filter' words=' --format --output --pattern --set --only --from --to --phase --within --no-root-cause --causes --predict --fix-clocks --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      view) formats='' words=' --pattern --set --only --from --to --phase --within --no-root-cause --causes --port --fix-clocks --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      info) formats='text csv json' words=' --format --output --pattern --set --fix-clocks --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      repl) formats='' words=' --pattern --set --fix-clocks --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      run) formats='' words=' --output --pattern --set --fix-clocks --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      eval) formats='' words=' --output --pattern --set --fix-clocks --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      patterns) formats='' words=' --output --pattern --set --quiet --help --version' ;;
      export) formats='csv chrome otf2' words=' --format --output --pattern --set --from --to --process --tiny --no-waits --no-root-cause --causes --fix-clocks --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      diff) formats='text csv json' words=' --format --output --pattern --set --only --from --to --phase --within --no-root-cause --causes --fix-clocks --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      check) formats='text csv json' words=' --format --output --max --min --baseline --pattern --set --only --from --to --phase --within --no-root-cause --causes --fix-clocks --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      scaling) formats='text csv json html' words=' --format --output --weak --pattern --set --no-root-cause --causes --fix-clocks --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      index) formats='' words=' --output --role --salvage --strict --threads --memory --scratch --reader --quiet --help --version' ;;
      *) continue ;;
    esac
    break
  done
  case $before in
    --format) words=$formats ;;
    --output | -o) words='' paths=default ;;
    --max) words='' ;;
    --min) words='' ;;
    --baseline) words='' paths=default ;;
    --pattern) words='' paths=default ;;
    --set) words='' ;;
    --only) words='' ;;
    --from) words='' ;;
    --to) words='' ;;
    --phase) words='all main' ;;
    --within) words='' ;;
    --process) words='' ;;
    --tiny) words='' ;;
    --causes) words='all scalasca none' ;;
    --port) words='' ;;
    --role) words='' ;;
    --threads | -j) words='' ;;
    --memory) words='' ;;
    --scratch) words='' paths=dirnames ;;
    --reader) words='earl libotf2' ;;
    *)
      [[ $typed == -* ]] || paths=default
      [[ $words && $typed != -* ]] && words=' '
      [[ $words ]] || words='analyze view info repl run eval patterns export diff check scaling index --help --version'
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
  [[ -z $paths ]] || compopt -o "$paths" 2>/dev/null
  return 0
}
complete -F _earl earl earl-mpi
