<author lang="en"><documents>
<document><![CDATA[morning brekkie my friend 🎈 good 2017]]></document>
<document><![CDATA[work with my yoke #beta with the good !!!]]></document>
<document><![CDATA[really long train #beta train friend craic work :)]]></document>
<document><![CDATA[work zig old again arvo morning friend :)]]></document>
<document><![CDATA[a old work work work craic 🎈 work :)]]></document>
<document><![CDATA[train home today brekkie the so so #beta rain the :)]]></document>
<document><![CDATA[hurling my zag night so new 2017]]></document>
<document><![CDATA[🎈 servo at new old home so rain so :(]]></document>
<document><![CDATA[good night my arvo my train zig new :)]]></document>
<document><![CDATA[new servo rain my really so morning 🎈 really &amp;]]></document>
</documents></author>
