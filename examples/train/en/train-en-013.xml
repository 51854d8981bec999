<author lang="en"><documents>
<document><![CDATA[train really work train new home today 🌵 servo good !!!]]></document>
<document><![CDATA[zag so servo work long new morning :)]]></document>
<document><![CDATA[really work today again 🌵 friend servo home train :)]]></document>
<document><![CDATA[yoke 🌵 really so rain my !!!]]></document>
<document><![CDATA[zig night old a craic home @demo]]></document>
<document><![CDATA[a today rain new the #beta rain arvo new my 2017]]></document>
<document><![CDATA[brekkie home at new with really zag a !!!]]></document>
<document><![CDATA[today night old toque 🌵 a work home @demo]]></document>
<document><![CDATA[zig morning with craic really old !!!]]></document>
<document><![CDATA[the home really home #alfa friend brekkie old !!!]]></document>
</documents></author>
